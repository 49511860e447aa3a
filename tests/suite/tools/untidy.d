#!/usr/bin/env dino


/* A block
     comment. */
import  "lib/ids"  as ids,other;expose math.*;
%{
int   f( void ){return 1;}
%}
extern "libm.so.6" hypot(float,float):float,frexp(float,out int):float;
extern class stream "FILE *" free fclose;
pub fun  area(w:int,h:float?=nil,...):float!pure{w*h;}
class square(side){use shape former side later area;priv var a=1,b;


    fun area{side*side;} // last
}
var a=- -1,b=a- -a,c=v[1:][::-1][:n-1],d=.+v[:]; // one
var t=tab["a":1,"b":[3:0],]; // two
if(a)f(/* first */a,b/* second */);else if(b){g();}else
{
// nothing
}
for(var i=0;i<n;i++)for(val k,v of t)putln($"{k}={ v }");
for(;;);
while(a){a--;++b;continue;}
try{f();}catch(a,b){throw e;}finally{g();}
pmatch(x){case [a,...rest],nil if a:f();break;
// Any other.
case _:}
wait(ready)count+=1;
val sorted=sort(values,fun(a,b){
a-b;});
val long_enough_to_break=first_function(first_argument,second_argument)+second_function(third_argument,fourth_argument)*2;
val names=["alpha","beta","gamma","delta","epsilon","zeta","eta","theta","iota","kappa","lambda","mu","nu","xi"];
f(a, // why
b);
// The end.
