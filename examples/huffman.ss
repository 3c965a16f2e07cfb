;; Everyday Scheme: a Huffman code for the characters of a line.
(import (scheme base) (scheme write))

(define-record-type tree (make-tree weight char children) tree?
  (weight weight set-weight!)
  (char char)
  (children children))

(define (leaves text)
  (let ([found '()])
    (for-each (lambda (c)
                (cond [(assv c found) => (lambda (entry) (set-weight! (cdr entry) (+ (weight (cdr entry)) 1)))]
                      [else (set! found (cons (cons c (make-tree 1 c '())) found))]))
              (string->list text))
    (map cdr found)))

(define (insert tree trees)
  (if (or (null? trees) (< (weight tree) (weight (car trees))))
      (cons tree trees)
      (cons (car trees) (insert tree (cdr trees)))))

(define (combine trees)
  (if (null? (cdr trees))
      (car trees)
      (let ([a (car trees)] [b (cadr trees)])
        (combine (insert (make-tree (+ (weight a) (weight b)) #f (list a b)) (cddr trees))))))

(define (show-codes tree code)
  (if (char tree)
      (begin (write (char tree)) (display " ") (display code) (newline))
      (for-each (lambda (child bit) (show-codes child (string-append code bit)))
                (children tree)
                '("0" "1"))))

(do ([rest (leaves "abracadabra") (cdr rest)] [sorted '() (insert (car rest) sorted)])
    ((null? rest) (show-codes (combine sorted) "")))
