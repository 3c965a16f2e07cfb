(letrec ([fill$1 (lambda (v.1) (begin (if (vector? v.1) (vector-set! v.1 '0 (void)) (nop)) v.1))])
  (cons (fill$1 (make-vector '2)) (if (true) '#t '())))
