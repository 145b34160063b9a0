"""The speech recognisers, each behind the interface in `speech/recogniser.py`."""
