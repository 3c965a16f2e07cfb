# lectern explain color spill.tac
# Four values are live in the loop, and there are three registers.
registers eax ebx ecx
      base = eax
      n = ebx
      sum = 0
      i = 0
loop: sum = add sum, i
      i = add i, 1
      if i < n goto loop
      eax = mul sum, base
      return eax
