cmake_minimum_required(VERSION 3.8)
project(hri_msgs)
include(../messages.cmake)
