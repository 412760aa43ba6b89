partially_accepted/rounded.py:
  score: 30
  secret/2-large:
    required: [WA]
