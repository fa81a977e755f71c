- id: "nightly/ucmatose*/lab2:rxe0:1+lab3:rxe0:1"
  reason: "Cable on order, ticket <4211>"
