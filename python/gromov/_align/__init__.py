"""`align`: loads its inputs, recognises their kind, and runs that kind's recipe."""
