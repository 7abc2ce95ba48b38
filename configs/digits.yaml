# yaml-language-server: $schema=../docs/config.schema.json
title: Handwritten digits
notes: >-
  Out-of-fold predictions for 1,797 digits. The costs are assumed.
  Data: E. Alpaydin and C. Kaynak, Optical Recognition of Handwritten Digits, UCI Machine Learning Repository, CC BY 4.0.

costs:
  matrix:               # truth: {predicted: cost}; every other error costs 1
    1: {7: 3, 8: 3, 9: 3}   # an amount that is read far too high
    8: {1: 3}               # or far too low
    9: {1: 3}

models:
  - {name: logistic regression, predictions: data/digits/logistic.csv}
  - {name: random forest, predictions: data/digits/forest.csv}
