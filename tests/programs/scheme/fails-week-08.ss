(letrec ()
  (locals (a.1)
    (begin
      (set! a.1 (alloc 16))
      (mref a.1 16))))
