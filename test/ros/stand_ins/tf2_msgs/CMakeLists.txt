cmake_minimum_required(VERSION 3.8)
project(tf2_msgs)
include(../messages.cmake)
