"""Lessons: which are in force, their checks and verdicts, the queue's table, and recall for a prompt."""
