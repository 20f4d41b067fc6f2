"""Generates all that follows from the API table, given the installed MPICH header."""
