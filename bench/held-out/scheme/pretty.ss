;; Pretty-prints nested data, breaking the lists that do not fit. Nearly all the work is output.
;; Input: number of documents.

(define (document depth seed)
  (let ([next (lambda (k) (document (- depth 1) (modulo (+ (* seed 75) k) 65537)))])
    (case (if (= depth 0) (modulo seed 3) (+ 2 (modulo seed 4)))
      [(0) seed]
      [(1) (list-ref '(alpha beta gamma delta) (modulo seed 4))]
      [(2) (string-append "item-" (number->string seed))]
      [(3) `(if ,(next 1) ,(next 2) ,(next 3))]
      [(4) `(let ((x ,(next 4))) ,(next 5))]
      [else (cons 'call (map next '(6 7 8 9)))])))

(define (width datum)
  (cond [(pair? datum) (apply + 1 (length datum) (map width datum))]
        [(symbol? datum) (string-length (symbol->string datum))]
        [(string? datum) (+ 2 (string-length datum))]
        [else (string-length (number->string datum))]))

(define (pretty datum column)
  (cond [(or (not (pair? datum)) (<= (+ column (width datum)) 60)) (write datum)]
        [else
         (write-char #\()
         (pretty (car datum) (+ column 1))
         (for-each (lambda (item)
                     (newline)
                     (display (make-string (+ column 2) #\space))
                     (pretty item (+ column 2)))
                   (cdr datum))
         (write-char #\))]))

(do ([left (read) (- left 1)]) ((= left 0))
  (pretty (document 5 left) 0)
  (newline))
