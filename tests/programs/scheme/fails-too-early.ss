(define (get) value)
(display 1)
(display (get))
(define value 2)
