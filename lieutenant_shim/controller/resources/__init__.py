"""This package reconciles ResourceTemplates and their instances.

`instances` makes one pass over one instance. `course` says whether it should exist, `applying` and `removing` write
its objects as the template's `account`, and `inventory` stores them. `neighbours` says what the other instances
have, and `template_status` sums them up.
"""
