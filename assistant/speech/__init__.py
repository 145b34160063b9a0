"""Voice activity, the recognisers, file transcription and speech synthesis."""
