seeds: 3
cases:
  - {scenes: [cables.yaml], commands: [0.4, {type: there_and_back}]}
