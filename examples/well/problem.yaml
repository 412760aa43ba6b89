problem_format_version: 2025-09
name: The Well
uuid: cf648a19-445a-430c-9dfb-db938dc7b700
type: interactive
limits:
  time_limit: 1
