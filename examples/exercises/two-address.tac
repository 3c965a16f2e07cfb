# lectern explain color two-address.tac -k 3 --two-address
# v2 ends where v3 starts. With three addresses they could share a register.
v3 = sub v1, v2
v4 = mul v3, v1
return v4
