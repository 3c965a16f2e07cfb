# lectern explain schedule dot.tac --latency load=3,mul=4
loop: x = a[i]
      y = b[i]
      p = mul x, y
      sum = add sum, p
      i = add i, 1
      if i < n goto loop
