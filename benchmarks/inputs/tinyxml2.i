%module tinyxml2_swig
%{
#include <tinyxml2.h>
using namespace tinyxml2;
%}
%include <stdint.i>
%include <tinyxml2.h>
