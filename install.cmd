@echo off
rem Finds a Python for scripts\install.py, which does the work.
setlocal
set "SUITABLE=import sys; sys.exit(sys.version_info < (3, 11))"
if defined PYTHON goto named
set "PYTHON=py"
py -c "%SUITABLE%" >nul 2>&1
if "%ERRORLEVEL%"=="0" goto found
set "PYTHON=python"
:named
set "PYTHON=%PYTHON:"=%"
"%PYTHON%" -c "%SUITABLE%" >nul 2>&1
if "%ERRORLEVEL%"=="0" goto found
echo error: Hardwon needs Python 3.11 or newer, and "%PYTHON%" is not. Install one from python.org, or name it in PYTHON. 1>&2
exit /b 1
:found
"%PYTHON%" -I "%~dp0scripts\install.py" %*
exit /b %ERRORLEVEL%
