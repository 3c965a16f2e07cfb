(letrec ([double$1 (lambda (x.1) (locals () (* x.1 2)))]
         [call$2 (lambda (cell.1) (locals () ((mref cell.1 0) (mref 8 cell.1))))])
  (locals (cell.1)
    (begin (set! cell.1 (+ (alloc 16) 8)) (mset! cell.1 -8 double$1) (mset! cell.1 0 21) (call$2 (- cell.1 8)))))
