partially_accepted/knights:
  score: 81.25
