"""What only the embedded model needs: its `writer`, the `layouts` of its prompt, and the `ranking` of its drafts."""
