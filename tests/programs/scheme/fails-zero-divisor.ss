(define (f x) (modulo 5 x))
(display (f 3))
(f 0)
