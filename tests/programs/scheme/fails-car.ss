(define (second l)
  (car (cdr l)))
(display (second '(1 2)))
(second '("one"))
