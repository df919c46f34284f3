%module synthetic_swig
%{
#include "synthetic.hpp"
%}
%include "synthetic.hpp"
