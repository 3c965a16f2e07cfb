(letrec ([f$1 (lambda (x.1) (locals () (begin (+ x.1 1) (if x.1 (sra x.1 64) (alloc 8)))))])
  (locals () (f$1 y.2)))
