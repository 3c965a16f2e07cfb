(map (lambda (x) (* x 1.5)) '(1 2))
