"""Calendars that are read from files and addresses, and the agenda that they make with the schedule."""
