program main
  use iso_c_binding
  implicit none
  interface
    integer(c_int) function check_alone() bind(c)
      import
    end function
    integer(c_int) function check_defines() bind(c)
      import
    end function
  end interface

  print '(a)', merge('right', 'wrong', check_alone() + check_defines() == 0)
end program
