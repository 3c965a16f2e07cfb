(define table (vector car length))
(display ((vector-ref table 0) '(1)))
((vector-ref table 1) '(1 . 2))
