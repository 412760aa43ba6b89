problem_format_version: 2025-09
name: Tiles
uuid: 4c77dbbf-05df-41ac-9280-13ed87cab212
limits:
  time_limit: 1
