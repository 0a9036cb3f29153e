"""What the user has agreed to: a folder's servers, reads in other places, and locked readings.

agreements       stores the user's answers, each under a hash of what was asked
folder_servers   lists the servers and inputs that a folder names, with the variables that each would get
servers          asks about those, and decides which keys are held back when nobody can be asked
read_permission  asks before a program reads outside its folder
shown_readings   remembers which locked readings the user has been shown
typed_webhooks   registers the webhook addresses in a program's source as secrets
given_webhooks   registers those in a run's inputs, and finds them again for a resumed run
"""
