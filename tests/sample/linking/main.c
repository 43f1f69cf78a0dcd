/* Runs the checks that CHECKS adds up. */
#include <stdio.h>

int check_alone(void), check_defines(void), check_uses(void);

#ifndef CHECKS
#define CHECKS check_alone()
#endif

int main(void)
{
	puts(CHECKS ? "wrong" : "right");
	return 0;
}
