from go2_deploy.cli.main import main

main()
