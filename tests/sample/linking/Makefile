# With a site's module loaded, this links the same kernels in seven ways.
# Each program prints "right" if its kernels give the right results on the default device.
ALONE = alone.o defines.o
ACROSS = alone.o uses.o defines.o

all: by-gxx by-gfortran by-gxx-with-library by-icpx by-icpx-with-library by-fsycl-link by-meson

%.o: %.cpp kernels.hpp
	icpx -fsycl -O2 -fPIC -c $<

main-alone.o: main.c
	$(CC) '-DCHECKS=check_alone() + check_defines()' -c -o $@ $<

main-across.o: main.c
	$(CC) '-DCHECKS=check_alone() + check_uses()' -c -o $@ $<

by-gxx: main-alone.o $(ALONE)
	g++ -o $@ $^ -lsycl

by-gfortran: main.f90 $(ALONE)
	gfortran -o $@ $^ -lsycl

by-gxx-with-library: main-alone.o $(ALONE)
	g++ -shared -o libalone.so alone.o -lsycl
	g++ -o $@ $< defines.o -L. -lalone -lsycl -Wl,-rpath,'$$ORIGIN'

by-icpx: main-across.o $(ACROSS)
	icpx -o $@ $^

by-icpx-with-library: main-across.o $(ACROSS)
	icpx -shared -o libacross.so $(ACROSS)
	$(CC) -o $@ $< -L. -lacross -Wl,-rpath,'$$ORIGIN'

by-fsycl-link: main-across.o $(ACROSS)
	icpx -fsycl -fsycl-link -o gpu.o $(ACROSS)
	g++ -o $@ $^ gpu.o -lsycl

by-meson: meson.build main.c $(ACROSS:.o=.cpp)
	test -d meson || meson setup meson
	ninja -C meson
	cp meson/app $@

.PHONY: all
