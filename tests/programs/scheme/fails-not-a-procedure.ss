(define x 2.5)
(display 1)
(x)
