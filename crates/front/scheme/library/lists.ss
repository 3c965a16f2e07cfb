;; Lists. None of these recurses, and most are expanded in place, so that the lists of one call are
;; never confused with those of another.

(define-inline (list . items) items)

(define-observer (list? x)
  (let race ([hare x] [tortoise x])
    (if (and (pair? hare) (pair? (cdr hare)))
        (let ([hare (cddr hare)] [tortoise (cdr tortoise)])
          (and (not (eq? hare tortoise)) (race hare tortoise)))
        (null? (if (pair? hare) (cdr hare) hare)))))

(define-observer (length list)
  (let count ([rest list] [n 0])
    (cond [(not (pair? rest)) (%expect-list-end rest list) n]
          [(and (%may-cycle?) (= n 10000000) (not (list? list)))
           (%fail-expected "a proper list" list)]
          [else (count (cdr rest) (+ n 1))])))

;; Adds an item after the last pair of a list under construction, and gives the new last pair.
(define-inline (%extend! last item)
  (let ([pair (cons item '())])
    (%link! last pair)
    pair))

;; A copy of the pairs of a list, whose end is what `finish` makes of the old end.
(define-inline (%copy-pairs list finish)
  (if (pair? list)
      (let ([first (cons (car list) '())])
        (let copy ([last first] [rest (cdr list)])
          (if (pair? rest)
              (copy (%extend! last (car rest)) (cdr rest))
              (%link! last (finish rest))))
        first)
      (finish list)))

(define-inline (list-copy list) (%copy-pairs list (lambda (end) end)))

(define-inline (append front back)
  (%copy-pairs front (lambda (end) (%expect-list-end end front) back)))
(define (append . lists)
  (if (null? lists)
      '()
      (let ([backwards (reverse lists)])
        (do ([rest (cdr backwards) (cdr rest)] [result (car backwards) (append (car rest) result)])
            ((null? rest) result)))))

(define-inline (%reverse-onto list tail)
  (do ([rest list (cdr rest)] [result tail (cons (car rest) result)])
      ((not (pair? rest)) (%expect-list-end rest list) result)))

(define-inline (reverse list) (%reverse-onto list '()))

(define-inline (%drop list k least)
  (unless (and (fixnum? k) (>= k 0)) (%fail-expected "an index that is not negative" k))
  (let skip ([rest list] [i 0])
    (cond [(and (= i k) (or (= least 0) (pair? rest))) rest]
          [(pair? rest) (skip (cdr rest) (+ i 1))]
          [else (%expect-list-end rest list) (%fail-index k i)])))

(define-inline (list-tail list k) (%drop list k 0))

(define-inline (list-ref list k) (car (%drop list k 1)))

(define-inline (make-list size) (make-list size 0))
(define-inline (make-list size fill)
  (%expect-size size)
  (do ([i 0 (+ i 1)] [result '() (cons fill result)]) ((= i size) result)))

;; The first tail of a list whose first item is wanted.
(define-inline (%search wanted? list)
  (let next ([rest list])
    (cond [(not (pair? rest)) (%expect-list-end rest list) #f]
          [(wanted? (car rest)) rest]
          [else (next (cdr rest))])))

(define-inline (memq x list) (%search (lambda (item) (eq? x item)) list))

(define-inline (memv x list) (%search (lambda (item) (eqv? x item)) list))

(define-inline (member x list) (%search (lambda (item) (equal? x item)) list))
(define-inline (member x list same?) (%search (lambda (item) (same? x item)) list))

(define-inline (%entry wanted? list)
  (let ([tail (%search (lambda (entry) (wanted? (car entry))) list)])
    (and tail (car tail))))

(define-inline (assq x list) (%entry (lambda (key) (eq? x key)) list))

(define-inline (assv x list) (%entry (lambda (key) (eqv? x key)) list))

(define-inline (assoc x list) (%entry (lambda (key) (equal? x key)) list))
(define-inline (assoc x list same?) (%entry (lambda (key) (same? x key)) list))

;; An error in `car` as a value would name `car`, and not the procedure that the program called.
(define-inline (%cars lists) (map (lambda (list) (car list)) lists))

(define-inline (%cdrs lists) (map (lambda (list) (cdr list)) lists))

;; The first pair of the result is a stand-in, so that `f` is called from one place only.
(define-inline (map f list)
  (let ([head (%stand-in)])
    (do ([rest list (cdr rest)] [last head (%extend! last (f (car rest)))])
        ((not (pair? rest)) (%expect-list-end rest list) (cdr head)))))
(define-inline (map f first second)
  (let ([head (%stand-in)])
    (do ([a first (cdr a)] [b second (cdr b)] [last head (%extend! last (f (car a) (car b)))])
        ((or (null? a) (null? b)) (cdr head)))))
(define (map f first . more)
  (let ([head (%stand-in)])
    (do ([lists (cons first more) (%cdrs lists)]
         [last head (%extend! last (%apply f (%cars lists)))])
        ((memq '() lists) (cdr head)))))

(define-inline (for-each f list)
  (do ([rest list (cdr rest)]) ((not (pair? rest)) (%expect-list-end rest list))
    (f (car rest))))
(define-inline (for-each f first second)
  (do ([a first (cdr a)] [b second (cdr b)]) ((or (null? a) (null? b)))
    (f (car a) (car b))))
(define (for-each f first . more)
  (do ([lists (cons first more) (%cdrs lists)]) ((memq '() lists))
    (%apply f (%cars lists))))

(define-inline (filter keep? list)
  (let ([head (%stand-in)])
    (do ([rest list (cdr rest)]
         [last head (let ([item (car rest)]) (if (keep? item) (%extend! last item) last))])
        ((not (pair? rest)) (%expect-list-end rest list) (cdr head)))))
