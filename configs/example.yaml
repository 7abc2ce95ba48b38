# yaml-language-server: $schema=../docs/config.schema.json
title: Credit card default
notes: >-
  Out-of-fold predictions for 10,000 clients of a bank in Taiwan, 2005. The costs are assumed.
  Data: I-Cheng Yeh, Default of Credit Card Clients, UCI Machine Learning Repository, CC BY 4.0.

truth: data/credit/truth.csv
positive: default

costs:
  false_positive: 100   # freezing the card of a client who would have paid
  false_negative: 300   # a default that was not foreseen
  unit: USD

models:
  - name: logistic regression
    predictions: data/credit/logistic.csv
    threshold: 0.5      # as in production; the others get the threshold of least cost
    params: {C: 1.0}
  - name: decision tree
    predictions: data/credit/tree.csv
    params: {max_depth: 3}
  - name: gradient boosting
    predictions: data/credit/boosting.csv
    params: {max_depth: 5, learning_rate: 0.05, max_iter: 200}

baseline: logistic regression
slices: [age]

gates:
  - {metric: expected_cost, no_worse_than: logistic regression, confident: true, model: gradient boosting}
