// SWIG has no conversion for std::optional or std::function.
%module(directors="1") calls_swig
%{
#include "calls.hpp"
%}
%include <exception.i>
%include <std_string.i>
%feature("director") Shape;
%catches(std::runtime_error) fail;
%include <std_except.i>
%ignore twice;
%ignore apply;
%include "calls.hpp"
%pythoncode %{
class Color:
    red, green = Color_red, Color_green
%}
