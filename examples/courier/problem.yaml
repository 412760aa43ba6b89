problem_format_version: 2025-09
name: The Courier
uuid: 46e9a05f-4d97-448e-a930-d44a2c3354a8
type: multi-pass
limits:
  time_limit: 1
  validation_passes: 2
