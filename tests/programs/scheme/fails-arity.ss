(define (f a . rest) a)
(for-each (lambda (g) (display 1)
                      (g))
          (list list f))
