class Account {
    balance : Int <- 100;
    neighbour : Int;
    deposit(amount : Int) : Int { {
        neighbour <- neighbour + 1;
        balance <- balance;
        balance <- balance + amount;
    } };
};

class Receipt {
    before : Receipt;
    after(other : Receipt) : Receipt { { before <- other; self; } };
};

class Main inherits IO {
    main() : Object {
        let account : Account <- new Account, round : Int, receipts : Receipt in
            -- Under `--gc-stress` each receipt is a collection, and every eighth a major one.
            while round < 5 loop {
                round <- round + 1;
                receipts <- (new Receipt).after((new Receipt).after((new Receipt).after(receipts)));
                out_int(account.deposit(round));
            } pool
    };
};
