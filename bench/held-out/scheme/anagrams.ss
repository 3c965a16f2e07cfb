;; Groups made-up words by their sorted letters, in a growing hash table with string keys.
;; Input: number of words.

(define seed 1)
(define (draw bound)
  (set! seed (modulo (* seed 48271) 2147483647))
  (modulo seed bound))

(define (make-word)
  (let ([word (make-string (+ 3 (draw 5)))])
    (do ([i 0 (+ i 1)]) ((= i (string-length word)) word)
      (string-set! word i (string-ref "etaoinshrdlu" (draw 12))))))

(define (signature word)
  (define (insert c sorted)
    (if (or (null? sorted) (char<=? c (car sorted)))
        (cons c sorted)
        (cons (car sorted) (insert c (cdr sorted)))))
  (let loop ([letters (string->list word)] [sorted '()])
    (if (null? letters) (list->string sorted) (loop (cdr letters) (insert (car letters) sorted)))))

(define (hash key)
  (do ([i 0 (+ i 1)] [h 7 (modulo (+ (* h 131) (char->integer (string-ref key i))) 1000000007)])
      ((= i (string-length key)) h)))

(define buckets (make-vector 16 '()))
(define count 0)

(define (bucket-of key) (modulo (hash key) (vector-length buckets)))

(define (link! entry)
  (let ([at (bucket-of (car entry))])
    (vector-set! buckets at (cons entry (vector-ref buckets at)))))

(define (for-each-entry visit table)
  (vector-for-each (lambda (bucket) (for-each visit bucket)) table))

(define (update! key change default)
  (cond [(assoc key (vector-ref buckets (bucket-of key)))
         => (lambda (entry) (set-cdr! entry (change (cdr entry))))]
        [else
         (link! (cons key (change default)))
         (set! count (+ count 1))
         (when (> count (vector-length buckets))
           (let ([old buckets])
             (set! buckets (make-vector (* 2 count) '()))
             (for-each-entry link! old)))]))

(do ([left (read) (- left 1)]) ((= left 0))
  (let ([word (make-word)])
    (update! (signature word)
             (lambda (words) (if (member word words) words (cons word words)))
             '())))

(define largest 0)
(define words 0)
(for-each-entry (lambda (entry)
                  (set! words (+ words (length (cdr entry))))
                  (set! largest (max largest (length (cdr entry)))))
                buckets)
(write (list 'groups count 'words words 'largest largest))
(newline)
