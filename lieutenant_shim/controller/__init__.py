"""The controller starts in `running`, whose workers do the jobs that `triggers` makes of changes.

A job names one object, and `owners`, `template_status` or `instances` reconciles it from its current state.
"""
