"""Taking down calls and meetings, and what is done with their transcripts afterwards."""
