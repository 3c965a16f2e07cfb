;; show: tokens, cst, ast, typed
(define (scale factor items)
  (map (lambda (x) (* x factor)) items))
(define (adder n) (lambda (x) (+ x n)))
(display ((adder 1) (car (scale 0.5 '(4)))))
