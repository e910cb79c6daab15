cmake_minimum_required(VERSION 3.8)
project(vision_msgs)
include(../messages.cmake)
