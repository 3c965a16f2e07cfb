(for-each (lambda (x) (display (+ 1 (remainder x 2)))) '(5 5.0 5.5))
