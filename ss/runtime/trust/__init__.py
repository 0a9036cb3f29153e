"""What the user has agreed to: a folder's servers, reads in other places, and locked readings."""
