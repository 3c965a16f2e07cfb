;; A small Prolog: unification over association lists, and search by success continuations.
;; It splits and permutes lists. Input: length of the list.

(define (variable? term) (vector? term))
(define (fresh) (vector 'variable))

(define (walk term bindings)
  (let ([binding (and (variable? term) (assq term bindings))])
    (if binding (walk (cdr binding) bindings) term)))

(define (unify a b bindings)
  (let ([a (walk a bindings)] [b (walk b bindings)])
    (cond [(eqv? a b) bindings]
          [(variable? a) (cons (cons a b) bindings)]
          [(variable? b) (cons (cons b a) bindings)]
          [(and (pair? a) (pair? b))
           (let ([bindings (unify (car a) (car b) bindings)])
             (and bindings (unify (cdr a) (cdr b) bindings)))]
          [else #f])))

(define (resolve term bindings)
  (let ([term (walk term bindings)])
    (if (pair? term) (cons (resolve (car term) bindings) (resolve (cdr term) bindings)) term)))

(define rules
  '(((append () Ys Ys))
    ((append (X . Xs) Ys (X . Zs)) (append Xs Ys Zs))
    ((permute () ()))
    ((permute Xs (X . Ys)) (append As (X . Bs) Xs) (append As Bs Zs) (permute Zs Ys))))

(define (instance rule)
  (let ([names (map (lambda (name) (cons name (fresh))) '(X Xs Ys Zs As Bs))])
    (let copy ([term rule])
      (cond [(pair? term) (cons (copy (car term)) (copy (cdr term)))]
            [(assq term names) => cdr]
            [else term]))))

(define (prove goals bindings succeed)
  (if (null? goals)
      (succeed bindings)
      (for-each (lambda (rule)
                  (when (eq? (caar rule) (caar goals))
                    (let* ([rule (instance rule)] [bindings (unify (car rule) (car goals) bindings)])
                      (when bindings
                        (prove (cdr rule) bindings
                               (lambda (bindings) (prove (cdr goals) bindings succeed)))))))
                rules)))

(define items (do ([i (read) (- i 1)] [all '() (cons i all)]) ((= i 0) all)))
(define answer (fresh))
(define query `((permute ,items ,answer)))

(define (first-answer wanted?)
  (call/cc (lambda (return)
             (prove query '()
                    (lambda (bindings)
                      (let ([found (resolve answer bindings)])
                        (when (wanted? found) (return found)))))
             #f)))

(for-each (lambda (item)
            (write (first-answer (lambda (found) (and (= (car found) item) (odd? (cadr found))))))
            (newline))
          items)
