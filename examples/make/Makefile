# The program of ../cmake, built by make. It names no GPU or toolkit; see docs/compile.md.
#
#   module load sycl-gpu && make                          with the site's module
#   make CXX=icpx SYCL_FLAGS="$(oneapi-ur flags)"         without one
VPATH = $(dir $(lastword $(MAKEFILE_LIST)))../cmake
SYCL_FLAGS = -fsycl
CXXFLAGS = -O2 -Wall

check-devices: main.o sum.o number.o
	$(CXX) $(SYCL_FLAGS) $(LDFLAGS) -o $@ $^

main.o: main.cpp
	$(CXX) $(SYCL_FLAGS) $(CPPFLAGS) $(CXXFLAGS) -c -o $@ $<

main.o sum.o number.o: reference.h

clean:
	rm -f check-devices main.o sum.o number.o

.PHONY: clean
