procedure No_Handler is
begin
   null;
exception
end No_Handler;
