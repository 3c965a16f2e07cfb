(define saved #f)
(display (call/cc (lambda (k) (set! saved k) 1)))
(saved 2)
